export { ModelClient, type ModelSetup, type Plan } from "./client/connect.js";
export type { CalledFormat, Dialect, ModelCall, ReplyReader, Target } from "./client/format.js";
export type { IdRule } from "./client/ids.js";
export { type CodecFormat, createModelCodec } from "./codec.js";
export { type ModelConfig, modelFields } from "./config.js";
export {
  argumentsOf,
  asText,
  budgetOf,
  callFrom,
  effortOf,
  fileFrom,
  isStrict,
  objectSchema,
  partsOfResult,
  readObject,
  textIn,
  urlOf,
} from "./content.js";
export { detailsOf, ModelError, type ModelErrorDetails } from "./errors.js";
export {
  checked,
  invalid,
  Losses,
  needText,
  numberOf,
  objectOf,
  objectsOf,
  stringOf,
} from "./fields.js";
export { type State, seal, unseal } from "./seal.js";
export type { Exchange } from "./server/exchange.js";
export { namedFrame } from "./server/frame.js";
export { checkLosses, type Generation, generate } from "./server/generate.js";
export {
  type Block,
  type Frames,
  type ReplyWriter,
  unreadableCall,
  type WholeReply,
  wholeArguments,
} from "./server/reply.js";
export { createModelService, newId, type ServedApi } from "./server/service.js";
