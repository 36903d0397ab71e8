export const protocol = "claude";
export const format = "messages";

/** The API's two generations. The newer takes its key as a Bearer token, and no sampling values. */
export const versions = ["2023-06-01", "2026-10-21"] as const;

export const samplingFields = ["temperature", "top_p", "top_k"];
