/** The look of generated documentation, in light and dark. */
export const styleSheet = `:root { color-scheme: light dark; font: 16px/1.55 system-ui, sans-serif; }
body { max-width: 60rem; margin: 0 auto; padding: 1rem 1.5rem 4rem; }
a { color: light-dark(#0b57b8, #8ab8f8); text-decoration: none; }
a:hover { text-decoration: underline; }
nav, .synopsis { display: flex; flex-wrap: wrap; gap: 0 1.2rem; }
h1 { font-size: 1.6rem; overflow-wrap: anywhere; }
code, pre, .synopsis { font: 0.88rem/1.5 ui-monospace, monospace; }
pre { overflow-x: auto; }
section { margin: 1.2rem 0; }
section > * { margin-block: 0.5rem; margin-left: 1.5rem; }
.heading { margin-left: 0; padding: 0.4rem 0.7rem; border-radius: 4px; white-space: pre-wrap; background: #8882; }
.heading i { font-style: normal; color: light-dark(#8a2f9e, #d9a0e8); }
:target > .heading { outline: 2px solid #d90; }
dd p { margin: 0 0 0.6rem; }
th, td { padding: 0.1rem 1.5rem 0.1rem 0; text-align: left; }
`;
