/** A listener for `node:http` that hands on each request's body, parsed and unchecked. */
export const readJson = (handle) => (request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", () =>
    handle(chunks.length > 0 ? JSON.parse(Buffer.concat(chunks)) : undefined, response),
  );
};
