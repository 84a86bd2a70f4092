tilebench_folder(triage USES runner diagnosis summation)
