// For the other @proto packages. These names may change in any release.
export { urlBelow } from "./client/upstream.js";
export { modelFields } from "./config.js";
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
} from "./content.js";
export { detailsOf, httpStatusOf } from "./errors.js";
export { anyObject, checked, invalid, needText } from "./fields.js";
export { seal, unseal } from "./seal.js";
export { namedFrame } from "./server/frame.js";
export { unreadableCall, wholeArguments } from "./server/reply.js";
export { jsonReply, newId } from "./server/service.js";
