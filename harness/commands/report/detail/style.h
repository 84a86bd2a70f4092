#pragma once

namespace tilebench::report {

constexpr const char* kStyleSheet = R"css(
:root { --ink: #1c2430; --faint: #5d6878; --rule: #e1e5eb; --tone: #47566b; --wash: #eef1f5 }
.good { --tone: #17744a; --wash: #e4f4ea }
.doubtful { --tone: #8a5a00; --wash: #fdf2d8 }
.bad { --tone: #b3261e; --wash: #fcebe9 }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1180px; padding: 24px 20px 60px; color: var(--ink);
       background: #f7f8fa; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header, section { background: #fff; border: 1px solid var(--rule); border-radius: 8px;
                  padding: 18px 22px; margin-bottom: 16px }
header { border-left: 6px solid var(--tone) }
h1 { margin: 0; font-size: 26px; color: var(--tone) }
h2 { margin: 0 0 8px; font-size: 18px }
p, ul { margin: 6px 0 }
ul { padding-left: 18px }
.tiles { display: flex; flex-wrap: wrap; gap: 10px; margin: 12px 0 }
.tiles div { min-width: 110px; padding: 7px 14px; border-radius: 6px; background: var(--wash);
             color: var(--tone) }
.tiles .plain, .badge.plain { --tone: #47566b; --wash: #eef1f5 }
.tiles b { display: block; font-size: 21px; line-height: 1.25 }
.facts { color: var(--faint); font-size: 12px }
.facts span { margin-right: 16px }
nav { margin: 0 4px 14px }
nav a { margin-right: 18px; color: #2360a5; text-decoration: none; white-space: nowrap;
        display: inline-block }
.figures { display: grid; gap: 14px 24px;
           grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)) }
figure { margin: 6px 0 }
figure.wide { grid-column: 1 / -1 }
figure img { width: 100%; display: block }
figcaption { color: var(--faint); font-size: 13px }
figcaption b { color: var(--ink); font-size: 14px; display: block }
.table { overflow-x: auto; margin-top: 8px }
table { width: 100%; border-collapse: collapse; font-size: 13px }
th, td { padding: 5px 18px 5px 0; text-align: left; vertical-align: top;
         border-bottom: 1px solid var(--rule); overflow-wrap: break-word }
th { color: var(--faint); font-weight: 600; white-space: nowrap }
td:first-child { overflow-wrap: anywhere; min-width: 220px; max-width: 420px }
th:last-child, td:last-child { padding-right: 0 }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.badge { padding: 1px 8px; border-radius: 9px; background: var(--wash); color: var(--tone);
         font-weight: 600; white-space: nowrap }
code { display: block; margin-top: 4px; padding: 4px 8px; border-radius: 4px; background: #f2f4f7;
       font-size: 12px; overflow-wrap: anywhere; user-select: all }
summary { margin-top: 8px; color: #2360a5; cursor: pointer }
)css";

}  // namespace tilebench::report
