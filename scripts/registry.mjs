/**
 * Why `@proto` packages may not be published to `address`, the setting `@proto:registry`, if so.
 * The scope on the public npm is not ours. If it ever is, the second check goes.
 */
export function refusalOf(address) {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) {
    return 'Say where to publish, with the line "@proto:registry=URL" in .npmrc.';
  }
  if (/(^|\.)(npmjs\.(org|com)|yarnpkg\.com)\.?$/.test(new URL(address).hostname)) {
    return "@proto:registry is the public npm, where the @proto scope is not ours.";
  }
}
