#pragma once

namespace tilebench::cli {

// The style sheet of every HTML page.
constexpr const char* kPageStyle = R"css(
:root { --ink: #1c2430; --faint: #5d6878; --rule: #e1e5eb; --tone: #47566b; --wash: #eef1f5 }
.good { --tone: #17744a; --wash: #e4f4ea }
.doubtful { --tone: #8a5a00; --wash: #fdf2d8 }
.bad { --tone: #b3261e; --wash: #fcebe9 }
* { box-sizing: border-box }
body { margin: 0 auto; max-width: 1180px; padding: 14px 20px 60px; color: var(--ink);
       background: #f7f8fa; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere }
header, section { background: #fff; border: 1px solid var(--rule); border-radius: 8px;
                  padding: 14px 22px; margin-bottom: 12px }
header { border-left: 6px solid var(--tone) }
h1 { margin: 0; font-size: 22px; color: var(--tone) }
h2 { margin: 0 0 8px; font-size: 18px }
h3 { margin: 12px 0 4px; font-size: 14px }
p { margin: 6px 0 }
.note { display: list-item; margin: 2px 0 2px 18px }
:is(p, h3):is(.good, .doubtful, .bad) { color: var(--tone) }
.tiles { display: flex; flex-wrap: wrap; gap: 10px; margin: 8px 0 }
.tiles div { padding: 3px 12px; border-radius: 6px; background: var(--wash);
             color: var(--tone) }
.tiles .plain { --tone: #47566b; --wash: #eef1f5 }
.tiles b { margin-right: 6px; font-size: 17px }
.facts { color: var(--faint); font-size: 12px }
.facts span { margin-right: 16px }
nav { margin: 0 4px 10px; overflow-x: auto; white-space: nowrap }
nav a { margin-right: 18px; color: #2360a5; text-decoration: none; white-space: nowrap;
        display: inline-block }
.figures { display: grid; gap: 14px 24px;
           grid-template-columns: repeat(auto-fill, minmax(min(440px, 100%), 1fr)) }
figure { margin: 6px 0; min-width: 0 }
figure div { overflow-x: auto }
.wide img { min-width: 820px }
figure.wide { grid-column: 1 / -1 }
figure img { width: 100%; display: block }
figcaption { color: var(--faint); font-size: 13px }
figcaption b { color: var(--ink); font-size: 14px; display: block }
.table { overflow-x: auto; margin-top: 8px }
table { width: 100%; border-collapse: collapse; font-size: 13px }
th, td { padding: 5px 18px 5px 0; text-align: left; vertical-align: top;
         border-bottom: 1px solid var(--rule); overflow-wrap: break-word }
th { color: var(--faint); font-weight: 600; white-space: nowrap }
td:first-child { overflow-wrap: anywhere; min-width: 130px; max-width: 420px }
th:last-child, td:last-child { padding-right: 0 }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.badge { padding: 1px 8px; border-radius: 9px; background: var(--wash); color: var(--tone);
         font-weight: 600; white-space: nowrap }
.labelled td { padding-block: 1px; border: 0; font-family: monospace; white-space: pre-wrap }
.labelled td:first-child { width: 90px; min-width: 0; color: var(--faint); white-space: nowrap }
.labelled .badge { white-space: normal }
.code { display: flex; gap: 8px; align-items: baseline; margin: 0; white-space: nowrap }
code { display: block; white-space: pre-wrap; margin-top: 4px; padding: 4px 8px; border-radius: 4px;
       background: #f2f4f7; font-size: 12px; overflow-wrap: anywhere; user-select: all }
summary { margin-top: 8px; color: #2360a5; cursor: pointer }
.indented { margin-left: 20px }
td.phrase:not(:last-child) { white-space: nowrap }
td.prose:not(:first-child) { min-width: 260px }
.listing { margin: 6px 0 12px; border: 1px solid var(--rule); border-radius: 6px;
           font: 12px/1.5 ui-monospace, monospace; overflow: hidden }
.listing summary { margin: 0; padding: 0 8px; background: #f7f8fa }
.row, .side { display: flex }
.side { flex: 1 1 0; min-width: 0 }
.side + .side { border-left: 1px solid var(--rule) }
.side span { flex: none; width: 8ch; padding-right: 1ch; text-align: right }
.side .busy { background: linear-gradient(to left, #bcd4ee var(--share), transparent 0) }
.side :is(.stall, .pipe, .line) { color: var(--faint) }
.side .pipe { width: 12ch }
.side .line { width: 5ch }
.side .text { flex: 1; min-width: 0; text-align: left; white-space: pre-wrap }
.row:is(.good, .bad) .side:last-child .busy { color: var(--tone); font-weight: 700 }
.edited .side:first-child .text:not(:empty) { background: #f1ecf8 }
.edited .side:last-child .text:not(:empty) { background: #fff6d6 }
.head { background: #eef1f5; font-weight: 600; overflow-wrap: normal }
.head .side { align-items: end }
.remark { padding: 1px 8px; border-left: 4px solid var(--tone); background: var(--wash);
          color: var(--tone); font-weight: 600 }
.alike .side:not(:last-child) { flex: none }
.alike .side:not(:last-child) :is(.pipe, .line, .text), .unlike .pipe { display: none }
@media (max-width: 700px) {
  body { padding: 8px 6px 40px }
  header, section { padding: 10px }
  h1 { font-size: 18px }
  .code { display: block }
  .indented { margin-left: 12px }
  .labelled td:first-child { width: auto; padding-right: 8px }
  .labelled td { overflow-wrap: anywhere }
  .cards :is(table, tbody) { display: block }
  .cards tr { display: flex; flex-wrap: wrap; gap: 0 14px; padding: 5px 0;
              border-top: 1px solid var(--rule) }
  .cards :is(tr:first-child, td:empty) { display: none }
  .cards td { padding: 1px 0; border: 0; min-width: 0 !important; overflow-wrap: anywhere }
  .cards td:first-child { flex-basis: 100%; font-weight: 600 }
  .cards td::before { content: attr(data-label) " "; color: var(--faint) }
  .wide figcaption::after { content: " Scroll sideways for the rest." }
  .listing { font-size: 11px }
  .side :is(.stall, .pipe), .side:not(:last-child) :is(.line, .text) { display: none }
  .side:not(:last-child) { flex: none }
  .edited { display: block }
  .edited .side:first-child :is(.line, .text) { display: block }
  .edited .side:first-child .busy { margin-right: 8ch }
  .edited .side:last-child .busy { margin-left: 8ch }
  .edited .side.absent { display: none }
}
)css";

}  // namespace tilebench::cli
