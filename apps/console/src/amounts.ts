/** Below a dollar it has three significant digits, so that no cost reads as nothing. */
export function dollars(amount: number): string {
  const needed = amount > 0 && amount < 1 ? 2 - Math.floor(Math.log10(amount)) : 2;
  const digits = { minimumFractionDigits: 2, maximumFractionDigits: Math.min(needed, 20) };
  return `$${amount.toLocaleString([], digits)}`;
}

export const compact = (count: number) =>
  count.toLocaleString([], { notation: "compact", maximumSignificantDigits: 3 });

export interface Budget {
  usd: number;
  per: "day" | "week" | "month";
}

export const allowance = ({ usd, per }: Budget) => `${dollars(usd)} a ${per}`;
