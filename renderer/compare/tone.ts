/** Only the total time has an interval, so other figures are coloured only if they changed by more than this. */
const noticeableRatio = 1.1;

export const toneOf = (before: number, after: number) =>
  before > noticeableRatio * after ? "faster" : after > noticeableRatio * before ? "slower" : "dim";
