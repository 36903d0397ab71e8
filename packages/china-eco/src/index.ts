export { chinaEco, createChinaEcoServer } from "./adapter.js";
export { connectBailianApp } from "./bailian/application.js";
export type { ApplicationConfig, ProviderConfig } from "./config.js";
export { connectProvider } from "./connection.js";
