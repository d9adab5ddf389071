/** At 1, messages give names their internal numbers and servers' traffic is shown. At 2, the IR types each operand. */
export const debuggingLevel = (): number => Number(process.env.FUTHARK_COMPILER_DEBUGGING) || 0;
