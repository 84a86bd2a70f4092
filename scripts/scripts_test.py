"""Plants faults for the checking scripts to find."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent


def check(script, files, *arguments):
    """Runs the script in a new folder that holds these files, and gives its status and output."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(text)
        command = [sys.executable, SCRIPTS / script, *arguments]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


class IncludesTest(unittest.TestCase):
    def include(self, source, header):
        files = {f"harness/{source}": f'#include "tilebench/{header}"\n', f"harness/{header}": ""}
        return check("check_includes.py", files)

    def test_an_include_may_point_down(self):
        self.assertEqual(self.include("tensor/a.cpp", "base/b.h"), (0, ""))

    def test_an_include_may_not_point_up_sideways_or_into_detail(self):
        for source, header, words in [
            ("base/a.cpp", "tensor/b.h", "harness/base may not include harness/tensor"),
            ("chip/timing/a.cpp", "times/records/b.h", "may not include harness/times/records"),
            ("runner/a.cpp", "tensor/detail/b.h", "harness/tensor/detail is private"),
        ]:
            with self.subTest(source):
                status, output = self.include(source, header)
                self.assertEqual(status, 1)
                self.assertIn(words, output)


class CallsTest(unittest.TestCase):
    def table(self, rows, source='RequireCall(site, "Sum");'):
        files = {
            "profiles/calls.json": f'{{"calls": {{"vector": {{{rows}}}}}}}',
            "profiles/architectures/1.json": "",
            "harness/toolkit/ascendc/basic/a.h": source,
        }
        return check("check_calls.py", files)

    def test_a_row_is_read_stands_once_and_names_known_architectures(self):
        self.assertEqual(self.table('"Sum": {"1": "any"}'), (0, ""))
        for (status, output), words in [
            (self.table('"Sum": {}', 'CallSite("Sum")'), "no call looks Sum up"),
            (self.table('"Sum Sum": {}'), "Sum stands in two rows"),
            (self.table('"Sum": {"1 2": "any"}'), "no architecture 2"),
        ]:
            self.assertEqual(status, 1)
            self.assertIn(words, output)


class DocsTest(unittest.TestCase):
    def page(self, commands, shown=None):
        text = f"```sh\n{commands}\n```\n" if commands else ""
        text += f"\nIt prints:\n\n```text\n{shown}\n```\n" if shown else ""
        return check("check_docs.py", {"page.md": text}, "page.md")[0]

    def test_a_command_ends_with_the_status_that_the_page_gives(self):
        self.assertEqual(self.page("true\nfalse \\\n  x  # exits 1"), 0)
        self.assertEqual(self.page("false\ntrue"), 1)
        self.assertEqual(self.page("false | cat"), 1)
        self.assertEqual(self.page("true  # exits 1"), 1)

    def test_shown_output_is_all_of_the_output_but_for_its_dots(self):
        for shown in ["9\n10\n11", "...\n11", "9\n  ...", "9\n...\n10\n1...", "...\n10\n..."]:
            self.assertEqual(self.page("seq 9 11", shown), 0, shown)
        for shown in ["9\n10\n12", "9\n10", "10\n11", "...\n1", "11\n...\n9", "9...11"]:
            self.assertEqual(self.page("seq 9 11", shown), 1, shown)

    def test_shown_output_needs_its_command(self):
        self.assertEqual(self.page(None, "12 passed"), 1)


@unittest.skipUnless((SCRIPTS.parent / "build/tilebench").exists(), "needs build/tilebench")
class ReferenceTest(unittest.TestCase):
    def edited(self, edits, script, *arguments):
        """Runs the script in a copy of the checkout, and gives its status and its lines."""
        with tempfile.TemporaryDirectory() as folder:
            for name in ("docs", "profiles", "scripts"):
                shutil.copytree(SCRIPTS.parent / name, Path(folder, name))
            for name in ("README.md", "build"):
                Path(folder, name).symlink_to(SCRIPTS.parent / name)
            for name, old, new in edits:
                Path(folder, name).write_text(Path(folder, name).read_text().replace(old, new))
            command = [Path(folder, "scripts", script), *arguments]
            result = subprocess.run(command, capture_output=True, text=True, check=False)
        return result.returncode, result.stdout + result.stderr

    def test_a_schema_must_have_the_readers_keys_and_fit_every_file(self):
        status, output = self.edited(
            [
                ("profiles/schemas/case.schema.json", '"zero_workspace"', '"clear_workspace"'),
                ("profiles/schemas/case.schema.json", '"stale_cache", ', ""),
                ("profiles/schemas/device.schema.json", '"vector.compact"', '"vector.pack"'),
                ("profiles/suites/smoke.json", '"bfloat16"', '"bf16"'),
            ],
            "check_schemas.py",
        )
        self.assertEqual(status, 1)
        for words in [
            "kernel: tilebench takes 'zero_workspace', but the schema does not",
            "kernel: the schema takes 'clear_workspace', but tilebench does not",
            "finding: tilebench takes 'stale_cache'",
            "ascend: tilebench takes 'vector.compact'",
            "ascend: the schema takes 'vector.pack'",
            "smoke.json: $.cases[",
        ]:
            self.assertIn(words, output)

    def test_a_generated_page_must_follow_its_source(self):
        status, output = self.edited(
            [
                ("profiles/schemas/case.schema.json", "The source file.", "Its source."),
                ("docs/reference/commands.md", "--overwrite", "--force"),
            ],
            "write_reference.py",
            "--check",
        )
        self.assertEqual(status, 1)
        self.assertIn("case-keys.md is stale", output)
        self.assertIn("commands.md is stale", output)
        self.assertNotIn("device-keys.md", output)


if __name__ == "__main__":
    unittest.main()
