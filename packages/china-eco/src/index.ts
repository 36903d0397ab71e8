export { chinaEco, createChinaEcoServer } from "./adapter.js";
export { connectBailianApp } from "./client/application.js";
export { connectProvider } from "./client/connect.js";
export type { ApplicationConfig, ProviderConfig } from "./config.js";
