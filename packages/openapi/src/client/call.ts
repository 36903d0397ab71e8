import { type ConnectOptions, type Context, ProtoError, retry, type ToolResult } from "@proto/core";
import { isTransient } from "@proto/core/internal";
import { type HttpClient, type HttpReply, statusError } from "@proto/wire";
import { isSafeMethod, ReplyBudget } from "@proto/wire/internal";
import { isPassing, passingError, tooLarge } from "../errors.js";
import {
  type Answer,
  failureText,
  fromAnswer,
  isPage,
  isSuccess,
  type Reading,
} from "../from-wire/result.js";
import type { ApiRequest } from "../to-wire/request.js";
import type { Credentials } from "./credentials.js";
import { type Reached, seeOther, send } from "./redirects.js";

export interface Calling
  extends Reading,
    Pick<Context, "caller" | "fallsBack">,
    Pick<ConnectOptions, "onToolFault"> {
  client: HttpClient;
  credentials: Credentials;
  /** The context's, which also aborts when the connection is closed. */
  signal: AbortSignal;
}

/** A longer wait is the caller's to decide on. */
const retries = { maxRetries: 2, firstMs: 200, maxRetryAfterMs: 5000 };
/** So much of an error's body is read. */
const errorBytes = 64 * 1024;

/**
 * Makes a request, and gives the API's answer as a result, whatever its status. It throws if there is no
 * answer. For a route's sake it also throws the answer, if that is a proxy's page or says that a safe request
 * met a busy API.
 */
export async function call(request: ApiRequest, calling: Calling): Promise<ToolResult> {
  const { name, fallsBack, signal } = calling;
  const isSafe = isSafeMethod(request.method);
  let busy: Answer | undefined;

  async function attempt(): Promise<Answer> {
    busy = undefined;
    const answer = await exchange(request, calling);
    if (!isPassing(answer.status)) return answer;
    if (!isPage(answer) && !isSafe) return answer;
    const error = passingError(answer, name, failureText(answer, calling));
    // A route goes on to its next backend only after an error, however long we tried first.
    if (!isPage(answer) && !fallsBack) busy = answer;
    throw error;
  }

  const isRetryable = (error: ProtoError) =>
    isSafe && isTransient(error) && !signal.aborted && !fallsBack?.(error);
  const answer = await retry(attempt, { ...retries, signal, isRetryable }).catch((error) => {
    if (busy && !signal.aborted) return busy;
    throw error;
  });
  // A 403 or a 500 may well be about this one request.
  if (answer.status === 401 || isPassing(answer.status))
    calling.onToolFault?.(statusError(answer.status, name), calling.caller);
  return fromAnswer(answer, calling);
}

async function exchange(request: ApiRequest, calling: Calling): Promise<Answer> {
  const { client, credentials, signal } = calling;
  const reached = await send(client, request, credentials, signal);
  const answer = await read(reached, calling);
  const next = seeOther(request, reached);
  if (!next) return answer;
  // The work is done. If its outcome cannot be had, an error would only invite a repeat.
  const outcome = await exchange(next, calling).catch(() => signal.throwIfAborted());
  return outcome && isSuccess(outcome) ? { ...outcome, method: request.method } : answer;
}

async function read({ reply, url }: Reached, calling: Calling): Promise<Answer> {
  const { name, signal } = calling;
  const { status, method, header } = reply;
  const head = { status, method, header, url };
  if (status >= 300) return { ...head, body: await startOf(reply, signal) };
  try {
    return { ...head, body: await whole(reply, calling) };
  } catch (thrown) {
    if (isSafeMethod(method) || signal.aborted) throw thrown;
    const error = ProtoError.from(thrown);
    const message = `"${name}" took the request (HTTP ${status}), but its reply is lost. ${error.message}`;
    throw error.with({ message, dispatched: true });
  }
}

async function whole(reply: HttpReply, { limits, caller }: Calling): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const counted = new ReplyBudget(caller);
  try {
    for await (const chunk of reply.body) {
      size += chunk.length;
      if (size > limits.messageBytes) throw tooLarge(limits);
      counted.growTo(size);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } finally {
    counted.release();
  }
}

/** An error's status is worth more than the rest of its body. */
async function startOf(reply: HttpReply, signal: AbortSignal): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of reply.body) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > errorBytes) break;
    }
  } catch {
    signal.throwIfAborted();
  }
  return Buffer.concat(chunks).subarray(0, errorBytes);
}
