import {
  AppendOnly,
  asAgent,
  type Caller,
  createMessage,
  type Message,
  ProtoError,
  readAnswer,
  renderEvent,
  waitingFor,
} from "@proto/core";
import { Holding } from "@proto/wire/internal";
import type { Packet } from "../framing.js";
import type { Link } from "../link.js";
import { backendFor, type ServerState } from "./call.js";
import { report, settle } from "./report.js";

const maxWaiting = 64;

/** The connection's last turn with one agent. */
interface LastTurn {
  taskId: string;
  conversationId: string;
  /** Tells which of the task's output is new since the last reply. */
  sent: AppendOnly;
  /** The id of the question that went with it. */
  asked?: string;
}

/**
 * Answers one connection's requests of plain text. The connection is a conversation with each agent,
 * in which a question is a reply, and the next request answers it. Replies keep the requests' order,
 * since such a peer has nothing else to match them by.
 */
export class TextTurns {
  readonly #server: ServerState;
  readonly #link: Link;
  readonly #left = new AbortController();
  readonly #latest = new Map<string, LastTurn>();
  #waiting = 0;
  /** Resolves when all the requests so far are answered. */
  done = Promise.resolve();

  constructor(server: ServerState, link: Link) {
    this.#server = server;
    this.#link = link;
  }

  take(text: string, packet: Packet, caller: Caller): void {
    if (packet.kind !== "request") return;
    if (this.#waiting === maxWaiting) {
      const error = new ProtoError("rate_limited", `${maxWaiting} requests are waiting already.`);
      this.refuse(packet, error);
      this.#link.close(error);
      return;
    }
    this.#waiting++;
    const holding = new Holding(caller.id);
    let turn = () => this.#turn(text, packet, caller);
    try {
      holding.add(text);
    } catch (error) {
      turn = () => Promise.reject(error);
    }
    this.done = this.done
      .then(turn)
      .then((reply) => this.#link.socket.send("response", reply, this.#link.replyTo(packet)))
      .catch((error) => this.refuse(packet, error))
      .finally(() => {
        this.#waiting--;
        holding.end();
      });
  }

  refuse(packet: Packet, thrown: unknown): void {
    this.#link.sendError(ProtoError.from(thrown).message.slice(0, 8192), packet);
  }

  close(): void {
    this.#left.abort();
  }

  async #turn(text: string, packet: Packet, caller: Caller): Promise<string> {
    const { tasks, framing } = this.#server;
    this.#left.signal.throwIfAborted();
    const agent = asAgent(backendFor(this.#server, caller, packet.target));
    const message = createMessage(text, { source: packet.source || undefined, target: agent.name });
    const before = this.#latest.get(agent.name);
    const conversationId = before?.conversationId;
    const taskId =
      (await this.#answer(agent.name, message, caller)) ??
      (await tasks.start({ agent, message, caller, conversationId, attended: false })).id;
    await settle(tasks, taskId, caller, this.#left.signal);

    const { session_id, question, prompt, output, error } = await report(tasks, taskId, caller);
    const asked = waitingFor({ id: taskId, question }).question?.id;
    const sent = before?.taskId === taskId ? before.sent : new AppendOnly();
    this.#latest.set(agent.name, { taskId, conversationId: session_id, sent, asked });
    if (error !== undefined) throw new ProtoError("backend_failed", error);
    const { notice, event } = sent.next({
      type: "artifact",
      artifact: { id: "output", parts: [{ type: "text", text: output }] },
    });
    const reply = [notice, event && renderEvent(event), prompt].filter(Boolean).join("\n");
    if (Buffer.byteLength(reply) <= (framing.textBytes ?? 0)) return reply;
    const problem = `The reply is more than the ${framing.textBytes} bytes of one frame. It is kept as the task ${taskId}.`;
    throw new ProtoError("too_large", problem);
  }

  /** Takes the message as the answer to the question that was sent last, if one was. */
  async #answer(agent: string, message: Message, caller: Caller): Promise<string | undefined> {
    const latest = this.#latest.get(agent);
    if (latest?.asked === undefined) return undefined;
    const { taskId, asked: questionId } = latest;
    const { question } = await this.#server.tasks.get(taskId, caller);
    if (question?.id !== questionId) {
      latest.asked = undefined;
      throw new ProtoError("conflict", `That question of the task ${taskId} is no longer open.`);
    }
    const answer = readAnswer(question, message);
    await this.#server.tasks.answer(taskId, caller, { questionId, answer, attended: false });
    return taskId;
  }
}
