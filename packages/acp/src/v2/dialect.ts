import {
  anonymous,
  type Duplex,
  type DuplexListener,
  defaultLimits,
  type Json,
  type JsonObject,
  type Limits,
  type Logger,
  silentLogger,
} from "@proto/core";
import { objectOf } from "@proto/core/internal";
import {
  decodeRpc,
  encodeRpc,
  type RpcErrorObject,
  type RpcFailure,
  type RpcId,
  type RpcMessage,
  type RpcNotification,
  type RpcRequest,
  type RpcResult,
} from "@proto/wire";
import { rpcCodes } from "@proto/wire/internal";

export interface DialectOptions {
  limits?: Limits;
  logger?: Logger;
  /** The id of the caller at the other end, if it is one. */
  caller?: string;
}

export type Call = RpcRequest | RpcNotification;
export type Reply = RpcResult | RpcFailure;

/** Translates requests and notifications. A reply goes to whoever asked, through `End.request`. */
export interface Dialect {
  fromPeer(call: Call): void;
  fromEngine(call: Call): void;
  /** Nothing more will come from the peer, though it may still read. */
  closed?(): void;
}

export interface Ends {
  /** The other program, which speaks v2. */
  peer: End;
  /** Our own client or server, which speaks v1. */
  engine: End;
  logger: Logger;
  caller: string;
  /** From now on frames pass as they are, unparsed. */
  passThrough(): void;
}

/** One side of a dialect: the peer, or the engine. */
class End {
  /** What to do with the replies that this end still owes. */
  readonly awaited = new Map<RpcId | null, (reply: Reply) => void>();
  readonly write: (frame: string) => void;

  constructor(write: (frame: string) => void) {
    this.write = write;
  }

  send(message: RpcMessage): void {
    this.write(encodeRpc(message));
  }

  request(request: RpcRequest, onReply: (reply: Reply) => void): void {
    this.awaited.set(request.id, onReply);
    this.send(request);
  }

  /** Passes on a request of `sender`, and gives it the reply, with a result translated. */
  relay(request: RpcRequest, sender: End, translate: (result: JsonObject) => Json): void {
    this.request(request, (reply) => {
      if (reply.kind === "error") sender.send(reply);
      else sender.answer(request.id, translate(objectOf(reply.result)));
    });
  }

  notify(method: string, params: JsonObject): void {
    this.send({ kind: "notification", method, params });
  }

  answer(id: RpcId, result: Json): void {
    this.send({ kind: "result", id, result });
  }

  fail(id: RpcId, error: RpcErrorObject): void {
    this.send({ kind: "error", id, error });
  }

  /** Whether the reply was awaited, and so has been dealt with. */
  settle(reply: Reply): boolean {
    const onReply = this.awaited.get(reply.id);
    this.awaited.delete(reply.id);
    onReply?.(reply);
    return onReply !== undefined;
  }
}

const ownFrames = { ...defaultLimits, jsonDepth: Number.POSITIVE_INFINITY };

/** Puts a dialect between `duplex` and the engine, which talks on the duplex that is returned. */
export function withDialect(
  duplex: Duplex,
  { limits, logger = silentLogger, caller = anonymous.id }: DialectOptions,
  createDialect: (ends: Ends) => Dialect,
): Duplex {
  let listener: DuplexListener | undefined;
  let isPassingThrough = false;
  const peer = new End((frame) => duplex.send(frame));
  const engine = new End((frame) => listener?.frame(frame));
  const dialect = createDialect({
    peer,
    engine,
    logger,
    caller,
    passThrough: () => (isPassingThrough = true),
  });

  function fromPeer(frame: string): void {
    const message = decodeRpc(frame, limits);
    if (message.kind === "request" || message.kind === "notification") dialect.fromPeer(message);
    else if (message.kind === "invalid") {
      // The engine answers it, or fails the request that it was a reply to. We then do the same.
      engine.write(frame);
      const id = message.isReply ? message.id : message.mayAnswer;
      const error = { code: rpcCodes.internalError, message: message.error.message };
      if (id != null) peer.settle({ kind: "error", id, error });
    } else if (!peer.settle(message)) engine.write(frame);
  }

  function fromEngine(frame: string): void {
    const message = decodeRpc(frame, ownFrames);
    if (message.kind === "request" || message.kind === "notification") dialect.fromEngine(message);
    else if (message.kind === "invalid" || !engine.settle(message)) peer.write(frame);
  }

  return {
    listen(given) {
      listener = given;
      duplex.listen({
        frame: (frame) => (isPassingThrough ? given.frame(frame) : fromPeer(frame)),
        refused: (error, ends) => given.refused(error, ends),
        closed(reason) {
          peer.awaited.clear();
          dialect.closed?.();
          given.closed(reason);
        },
      });
    },
    send: (frame) => (isPassingThrough ? duplex.send(frame) : fromEngine(frame)),
    drained: () => duplex.drained(),
    pause: duplex.pause?.bind(duplex),
    close: () => duplex.close(),
  };
}
