// For the other @proto packages. These names may change in any release.
export { type ApprovalValue, permissionToCall, readApproval } from "./approval.js";
export { asUuid } from "./as-uuid.js";
export { askUntil } from "./ask-until.js";
export {
  availableTools,
  configuredToolsets,
  type OfferedTool,
  offerTools,
} from "./bridges/available-tools.js";
export { transcript } from "./bridges/history.js";
export { type Budget, type BytePool, budget, outOfMemory } from "./budget.js";
export { portOf } from "./call/options.js";
export { endingError } from "./call/reply.js";
export { replyOf, turn } from "./call/turn.js";
export {
  callerToolset,
  callerToolsName,
  callsQuestion,
  nameCallerTools,
  resultsAnswer,
  resultsIn,
} from "./caller-tools.js";
export { countUsers } from "./count-users.js";
export { badArguments, toolError } from "./define/tool.js";
export {
  type DurableFunction,
  type Durably,
  keptInMemory,
  resumeDurably,
  runDurably,
  type Say,
} from "./durable/durable.js";
export { interruptedStep } from "./durable/entries.js";
export { isShutdown, withSourceNamed } from "./errors.js";
export { estimatePart, estimatePrompt, estimateText, isTextFile } from "./estimate-tokens.js";
export { FairQueue, type Wanted } from "./fair-queue.js";
export { Gate } from "./gate.js";
export {
  awaitsApproval,
  awaitsOperator,
  beginCall,
  handOver,
  heldEnding,
  heldKey,
  heldNotice,
  isHeldCall,
  isHeldNotice,
  pickUpCall,
  wasHandedOver,
} from "./held-call.js";
export { endedByHost, host } from "./host/index.js";
export { isSameJson } from "./json.js";
export { numberOf, objectOf, objectsOf, omit, stringOf, withoutNulls } from "./json-fields.js";
export { restartNotice } from "./kit/append-only.js";
export { defaultReconnectTimeoutMs, looksLikeOutage } from "./kit/follow-remote.js";
export { backoffMs, isTransient } from "./kit/retry.js";
export { isBlank } from "./kit/task-cursor.js";
export { OrderedResult, type Section } from "./ordered-result.js";
export { appendPiece, continuesText } from "./output.js";
export { asJson, readJson } from "./parse-json.js";
export { formIssues, reasonGiven } from "./question.js";
export { replyFields } from "./reply-fields.js";
export { ReplySize } from "./reply-size.js";
export { ResultEvents } from "./result.js";
export { mayFallBack, targetsOf } from "./router.js";
export type { Issue } from "./schema/issues.js";
export { compileJsonSchema } from "./schema/json-schema.js";
export { fieldsOf, hasType, resolveSchema, type SchemaField } from "./schema-fields.js";
export { IndexedLists, type ToolSource } from "./search/indexed-lists.js";
export { rankTools } from "./search/rank.js";
export {
  callToolName,
  readInnerCall,
  readSearch,
  searchResult,
  searchToolName,
  searchTools,
  unknownTool,
  withSchema,
} from "./search/search-tools.js";
export { leavesRoom, type Party, Shares } from "./shares.js";
export { resultTypes } from "./tasks.js";
export { maxTimerMs, restartTimer, settlesWithin, unref } from "./timers.js";
export { fitsTemplate } from "./uri-template.js";
export { weigh, weighText } from "./weigh.js";
