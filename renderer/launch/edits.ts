/** Changes to a launch form. */
import type { Form, KernelForm, OutlinedKernel, Settings } from "../../profiles/languages/shapes.ts";

export const withKernel = (form: Form, name: string, kernel: KernelForm): Form => ({
  ...form,
  kernels: { ...form.kernels, [name]: kernel },
});

/** An empty value leaves the macro to the source. */
export function withMacro(form: Form, name: string, value: string): Form {
  const macros = Object.entries({ ...form.macros, [name]: value }).filter(([, text]) => text !== "");
  return { ...form, macros: Object.fromEntries(macros) };
}

/** Keeps the settings of one point of a sweep. */
export function withSettings(form: Form, kernel: OutlinedKernel | undefined, settings: Settings): Form {
  return Object.entries(settings).reduce((changed, [name, value]) => {
    if (["flags", "build", "program", "arguments"].includes(name)) return { ...changed, [name]: value };
    const launch = kernel && { ...kernel.form, ...changed.kernels?.[kernel.name] };
    if (launch && Object.hasOwn(launch, name)) return withKernel(changed, kernel.name, { ...launch, [name]: value });
    if (!launch || !Object.hasOwn(kernel.form.arguments, name)) return withMacro(changed, name, value);
    return withKernel(changed, kernel.name, { ...launch, arguments: { ...launch.arguments, [name]: value } });
  }, form);
}
