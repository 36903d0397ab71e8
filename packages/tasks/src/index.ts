export { type Deliver, Deliveries, type Delivery, type Subscriber } from "./deliveries.js";
export { TaskEngine, type TaskEngineOptions } from "./engine.js";
export { createMemoryStore } from "./memory-store.js";
export { type Serving, withServeDefaults } from "./serve-defaults.js";
export type {
  Arrival,
  Change,
  ConversationKey,
  ConversationWrite,
  LogRange,
  Page,
  PageQuery,
  Standing,
  StoredConversation,
  StoredTask,
  StoreFilter,
  StoreQuery,
  TaskStore,
  UndatedTasks,
  Watcher,
} from "./store.js";
export { Turns } from "./turns.js";
