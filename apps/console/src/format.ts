export function duration(ms: number): string {
  if (ms < 999.5) return `${ms < 10 ? +ms.toFixed(1) : Math.round(ms)} ms`;
  if (ms < 60_000) return `${+(ms / 1000).toFixed(1)} s`;
  return ms < 3_600_000 ? `${Math.round(ms / 60_000)} min` : `${+(ms / 3_600_000).toFixed(1)} h`;
}

export const plural = (count: number, noun: string) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

// To make a format takes far longer than to use one, and a log may have thousands of times.
const timeOfDay = new Intl.DateTimeFormat([], { timeStyle: "medium" });
const dateAndTime = new Intl.DateTimeFormat([], { dateStyle: "short", timeStyle: "medium" });

/** The time of day, with the date if that is not today's. */
export function clock(at: number): string {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (isToday ? timeOfDay : dateAndTime).format(date);
}

const hiding =
  /(?![\t\n]|\r(?:\n|$))[\p{Cc}\p{Bidi_Control}\u200b\u2060\ufeff\u{e0000}-\u{e007f}]/gu;

export const withoutHidden = (text: string) => text.replace(hiding, "");

/** Spells out the characters that hide or reorder text, so that what is approved is what was read. */
export function reveal(text: string): string {
  return text.replace(
    hiding,
    (hidden) => `‹U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`,
  );
}
