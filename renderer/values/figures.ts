export const brief = (figure: number): string =>
  Number.isSafeInteger(figure) ? String(figure) : String(Number(figure.toPrecision(5)));
