import { reconnectFields, urlFields } from "@proto/wire";
import * as z from "zod";
import { connect } from "./client.js";
import { serve } from "./server.js";

export default {
  name: "plain",
  version: "1.0.0",
  capabilities: ["agents", "streaming", "questions", "cancellation", "resume"],
  config: z.strictObject({ ...urlFields, ...reconnectFields }),
  connect: { agent: connect },
  serve: { http: serve },
};
