/** The report's looks. */
export const STYLE = `
:root { color-scheme: light dark; --paper: #fff; --ink: #1b2129; --faint: #5b6572; --rule: #e1e5ea; --panel: #f5f7f9;
  --succeeded: #3f7cb8; --permanent: #8d96a1; --blocked: #c8442c; --transient: #e9a820 }
@media screen and (prefers-color-scheme: dark) {
  :root { --paper: #14181d; --ink: #e5e9ee; --faint: #9aa5b1; --rule: #2b323b; --panel: #1c2229;
    --succeeded: #5596d6; --permanent: #8d96a1; --blocked: #ec6a50; --transient: #f0c04e }
}
body { max-width: 63rem; margin: 0 auto; padding: 2.5rem 1.25rem; background: var(--paper); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums; print-color-adjust: exact }
h1 { margin: 0; font-size: 1.9rem; letter-spacing: -.02em }
h2 { margin: 2.6rem 0 0; font-size: 1.15rem; break-after: avoid }
p { margin: .2rem 0 .9rem; color: var(--faint) }
footer { margin-top: 3rem; padding-top: 1rem; border-top: 1px solid var(--rule); font-size: .85rem }
dl { display: grid; grid-template-columns: repeat(auto-fit, minmax(8.5rem, 1fr)); gap: .6rem; margin: 1.5rem 0 }
dl div { padding: .7rem .9rem; border-radius: 6px; background: var(--panel) }
dt { color: var(--faint); font-size: .85rem }
dd { margin: 0; font-size: 1.4rem; font-weight: 600; white-space: nowrap }
.wide { overflow-x: auto }
.chart { display: block; width: 100%; min-width: 40rem; break-inside: avoid }
.chart text { fill: var(--faint); font-size: 12px }
.grid { stroke: var(--rule) } .tick { stroke: var(--faint) }
.succeeded { --colour: var(--succeeded) } .permanent { --colour: var(--permanent) }
.blocked { --colour: var(--blocked) } .transient { --colour: var(--transient) }
rect { fill: var(--colour) }
.spark { display: block; width: 6rem; height: 1rem; stroke: var(--succeeded) }
.key { margin-right: 1.1rem; white-space: nowrap }
.key::before { content: ''; display: inline-block; width: .7em; height: .7em; margin-right: .4em; border-radius: 2px;
  background: var(--colour) }
.share { display: block; width: 9rem; height: .6rem }
table { width: 100%; border-collapse: collapse; font-size: .83rem }
th, td { padding: .35rem .45rem; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap }
th { color: var(--faint); font-weight: 500; vertical-align: bottom; white-space: normal }
tr { break-inside: avoid }
tr > :first-child { padding-left: 0 } tr > :last-child { padding-right: 0 }
.text { text-align: left } td.text { min-width: 9rem; white-space: normal; overflow-wrap: anywhere }
.none { color: var(--faint); opacity: .6 }
summary { margin: .8rem 0; color: var(--succeeded); cursor: pointer }
@media print { body { padding: 0; font-size: 11px } table { font-size: 9px } td.text { min-width: 6rem } .spark { width: 4rem } }
`;
