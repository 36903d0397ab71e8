/** Below ten cents it has three significant digits, so that no cost reads as nothing. */
export function dollars(amount: number): string {
  const needed = amount > 0 && amount < 0.1 ? 2 - Math.floor(Math.log10(amount)) : 2;
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: Math.min(needed, 20) };
  return `$${amount.toLocaleString([], digits)}`;
}

export const compact = (count: number) =>
  count.toLocaleString([], { notation: "compact", maximumSignificantDigits: 3 });

/** In full, unless it stands beside a count of `most`, which is too long for that. */
export const tokenCount = (count: number, most = count) =>
  most < 10_000_000 ? count.toLocaleString() : compact(count);

export interface Budget {
  usd: number;
  per: "day" | "week" | "month";
}

export const allowance = ({ usd, per }: Budget) => `${dollars(usd)} a ${per}`;
