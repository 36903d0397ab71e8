// A day in the address, such as 2030-01-31, is one of the reader's own calendar.

/** The day that a time is in, as a date field holds it. */
export function dayOf(date: Date): string {
  const two = (number: number) => `${number}`.padStart(2, "0");
  const year = `${date.getFullYear()}`.padStart(4, "0");
  return `${year}-${two(date.getMonth() + 1)}-${two(date.getDate())}`;
}

const midnightOf = (day: string) => new Date(`${day}T00:00`);

export const isDay = (text = "") => /^[\d-]+$/.test(text) && dayOf(midnightOf(text)) === text;

/** A span as the API takes it, for which days are in UTC. What is not a day is left as it is. */
export function spanOf({ since = "", until = "" }: { since?: string; until?: string }) {
  const end = midnightOf(until);
  // Not every day has 24 hours.
  end.setHours(24);
  return {
    since: isDay(since) ? midnightOf(since).toISOString() : since,
    until: isDay(until) ? end.toISOString() : until,
  };
}
