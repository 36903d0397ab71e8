export { ModelClient, type ModelSetup, type Plan } from "./client/connect.js";
export type { CalledFormat, Dialect, ModelCall, ReplyReader, Target } from "./client/format.js";
export type { IdRule } from "./client/ids.js";
export { urlBelow } from "./client/upstream.js";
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
  type ModelTool,
  objectSchema,
  partsOfResult,
  readObject,
  textIn,
  toolFrom,
  urlOf,
  type Warn,
} from "./content.js";
export { detailsOf, httpStatusOf, ModelError, type ModelErrorDetails } from "./errors.js";
export {
  anyObject,
  checked,
  invalid,
  Losses,
  needText,
} from "./fields.js";
export { type State, seal, unseal } from "./seal.js";
export { countTokens } from "./server/count-tokens.js";
export type { Exchange } from "./server/exchange.js";
export { namedFrame } from "./server/frame.js";
export { type Generation, generate } from "./server/generate.js";
export {
  type Block,
  type Frames,
  type ReplyWriter,
  unreadableCall,
  type WholeReply,
  wholeArguments,
} from "./server/reply.js";
export {
  createModelService,
  type ErrorReply,
  jsonReply,
  newId,
  type ServedApi,
} from "./server/service.js";
