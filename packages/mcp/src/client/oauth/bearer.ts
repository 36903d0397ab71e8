import { abortable } from "@proto/core";
import type { Http } from "../transport/transport.js";
import { type Challenge, readChallenge } from "./challenge.js";

/** Where the access tokens of one caller come from. */
export interface TokenSource {
  current(): Promise<string | undefined>;
  /** Gives a token to try in place of `refused`, if there is one to be had without a person. */
  replace(refused: string | undefined, challenge: Challenge): Promise<string | undefined>;
  /** Says what is to be done about a refusal that stands. Gives nothing if OAuth cannot help. */
  explain(challenge: Challenge): Promise<Error | undefined>;
}

/** Adds a token to each request. One that is refused has not been read, and is sent once more. */
export function withBearer(http: Http, source: TokenSource): Http {
  return {
    async request(url, call = {}) {
      // A caller who leaves does not stop a renewal, which would lose a refresh token that rotates.
      const wait = <T>(work: Promise<T>) => (call.signal ? abortable(work, call.signal) : work);
      let token = await wait(source.current());
      for (let isRepeat = false; ; isRepeat = true) {
        const headers = token
          ? { ...call.headers, authorization: `Bearer ${token}` }
          : call.headers;
        const reply = await http.request(url, { ...call, headers });
        const challenge = readChallenge(reply);
        if (!challenge) return reply;
        try {
          token = isRepeat ? undefined : await wait(source.replace(token, challenge));
          if (!token) {
            const error = await wait(source.explain(challenge));
            if (error) throw error;
            return reply;
          }
        } catch (error) {
          reply.discard();
          throw error;
        }
        reply.discard();
      }
    },
  };
}
