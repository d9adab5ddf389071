import { mount } from "svelte";
import App from "./shell/app.svelte";
import { Workbench } from "./state/workbench.svelte.ts";
import "./styles/theme.css";
import "./styles/controls.css";
import "./styles/code.css";
import "./styles/editor.css";

const workbench = new Workbench();
mount(App, { target: document.body, props: { workbench } });
void workbench.start();
