export {
  type Action,
  acknowledged,
  aggregateNudges,
  type DeliveryState,
  heard,
  type Nudge,
  type Policy,
  sent,
  tick,
} from "./delivery.js";
export { type Content, createEnvelope, type Envelope, envelopeId } from "./envelope.js";
export { deduplicate, Ledger } from "./ledger.js";
export {
  type CancelOutcome,
  type Runner,
  type RunOutcome,
  type Step,
  staticRunner,
  type Transcript,
} from "./run.js";
