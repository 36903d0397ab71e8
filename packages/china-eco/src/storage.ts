export { createStorage, type Storage } from "./storage/client.js";
export type { StorageConfig } from "./storage/config.js";
export type { Listing } from "./storage/driver.js";
export { connectStorage } from "./storage/toolset.js";
