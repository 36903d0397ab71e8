// Any other way to publish would skip the build and the types, and go to the public npm by default.
if (!process.env.PROTO_RELEASING) {
  console.error('Publish with "pnpm release", which checks the registry and builds first.');
  process.exit(1);
}
