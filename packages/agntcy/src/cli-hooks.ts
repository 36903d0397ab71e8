import { type CliHooks, ProtoError } from "@proto/core";

/** An AGNTCY server is known by its answer to a search for agents. */
export const cli: CliHooks = {
  probe({ url, name, headers, confirm }) {
    if (!/^https?:/.test(url)) return undefined;
    return confirm({ kind: "agent", settings: { url, headers, agent: name } }).catch((error) => {
      const { code, message } = ProtoError.from(error);
      if (code !== "invalid_config") throw error;
      // The server has several agents, and the client's advice is for a config.
      const advice = `That URL speaks AGNTCY. Call ${url}#NAME, with`;
      throw new ProtoError(
        code,
        message.replace(/^Set "agent".* to/, () => advice),
      );
    });
  },
};
