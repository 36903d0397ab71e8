import type { Json } from "./json.js";
import type { Native, Part } from "./message.js";

/** A tool that an agent is using. Later events with the same id change the fields they hold. */
export type ToolActivity = {
  id: string;
  title?: string;
  /** The sort of action, such as `read`, `edit` or `execute`. */
  kind?: string;
  status?: "pending" | "running" | "completed" | "failed";
  input?: Json;
  output?: Part[];
  native?: Native;
};
