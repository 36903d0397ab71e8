// `publint --strict` and `attw --profile esm-only` on each tarball, in one process, which saves
// loading them for each. Takes the two libraries' paths, then the tarballs'. Prints what they find.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";

const [publintPath, attwPath, ...tarballs] = process.argv.slice(2);
const { publint } = await import(pathToFileURL(publintPath));
const { checkPackage, createPackageFromTarballData } = await import(pathToFileURL(attwPath));

// The profile leaves out the two ways of resolving from CommonJS.
const isEsm = ({ resolutionKind }) => !["node10", "node16-cjs"].includes(resolutionKind);

const found = {};
for (const path of tarballs) {
  const bytes = new Uint8Array(readFileSync(path));
  const { messages, pkg } = await publint({ pack: { tarball: bytes.buffer }, strict: true });
  const { types, problems = [] } = await checkPackage(createPackageFromTarballData(bytes));
  const missing = pkg.exports && !types ? ["it has no types"] : [];
  found[basename(path)] = [...messages, ...problems.filter(isEsm), ...missing];
}
console.log(JSON.stringify(found));
