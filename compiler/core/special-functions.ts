/** The real functions that `Math` lacks, to about 14 digits. */

/** Taking off the nearest whole number is exact, so whole and half turns give exact results. */
export function sinPi(x: number): number {
  const whole = Math.round(x);
  return x === whole ? 0 * x : (whole % 2 === 0 ? 1 : -1) * Math.sin(Math.PI * (x - whole));
}

export function cosPi(x: number): number {
  const whole = Math.round(x);
  const cosine = sinPi(0.5 - Math.abs(x - whole));
  return cosine === 0 || whole % 2 === 0 ? cosine : -cosine;
}

/** The terms of Stirling's series, B(2k) / (2k (2k - 1)), which reach full precision from `stirlingFrom` up. */
const stirlingTerms = [1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360, 1 / 156];
const stirlingFrom = 12;
const stirlingTail = (x: number): number => stirlingTerms.reduceRight((sum, term) => sum / (x * x) + term) / x;

export function gamma(x: number): number {
  if (x === 0) return 1 / x;
  if (x < 0) return Number.isInteger(x) ? NaN : -Math.PI / (sinPi(x) * (x * gamma(-x)));
  if (x > 172) return Infinity;
  if (Number.isInteger(x)) return x === 1 ? 1 : (x - 1) * gamma(x - 1);
  if (x < stirlingFrom) return gamma(x + 1) / x;
  const root = x ** (x / 2 - 0.25); // The whole power overflows before the result does.
  return root * Math.exp(-x) * root * Math.sqrt(2 * Math.PI) * Math.exp(stirlingTail(x));
}

export function logGamma(x: number): number {
  if (Math.abs(x) === Infinity || (x <= 0 && Number.isInteger(x))) return Infinity;
  if (Math.abs(x) < 1e-17) return -Math.log(Math.abs(x));
  if (Math.abs(x) < stirlingFrom) return Math.log(Math.abs(gamma(x)));
  if (x < 0) return Math.log(Math.PI / Math.abs(x * sinPi(x))) - logGamma(-x);
  return (x - 0.5) * (Math.log(x) - 1) + (Math.log(2 * Math.PI) - 1) / 2 + stirlingTail(x);
}

/** Below this size the power series for `erf` is used, and above it the continued fraction for `erfc`. */
const seriesBelow = 1;

export function erf(x: number): number {
  if (!(Math.abs(x) < seriesBelow)) return Math.sign(x) * (1 - erfc(Math.abs(x)));
  let sum = 1;
  for (let n = 24; n > 0; n--) sum = 1 + (sum * 2 * x * x) / (2 * n + 1);
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum * x;
}

export function erfc(x: number): number {
  if (Math.abs(x) < seriesBelow) return 1 - erf(x);
  if (x < 0) return 2 - erfc(-x);
  let fraction = x;
  for (let n = 240; n > 0; n--) fraction = x + n / 2 / fraction;
  return Math.exp(-x * x) / Math.sqrt(Math.PI) / fraction;
}
