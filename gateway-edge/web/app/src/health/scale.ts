// Each has a round half, for the line in the middle.
const mantissas = [1, 2, 4, 6, 8, 10];
const durationsInSeconds = [20, 40, 60, 120, 240, 600, 1200, 2400, 3600];

/** The top of an axis that has room for `value`. */
export function roundTop(value: number): number {
  if (value <= 0) return 1;
  const power = 10 ** Math.floor(Math.log10(value));
  return (mantissas.find((mantissa) => mantissa * power >= value) ?? 10) * power;
}

export const countTop = (value: number) => roundTop(Math.max(value, 2));

export function secondsTop(seconds: number): number {
  if (seconds <= 10) return roundTop(Math.max(seconds, 0.002));
  return durationsInSeconds.find((top) => top >= seconds) ?? countTop(seconds / 3600) * 3600;
}
