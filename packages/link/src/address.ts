import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { resolve } from "node:path";
import { ProtoError } from "@proto/core";
import { readHostPort } from "@proto/wire";
import * as z from "zod";

/** A Unix socket or a Windows named pipe, or a TCP address. */
export type Address = { path: string } | { host: string; port: number };

const expected = "expected HOST:PORT, such as 127.0.0.1:7702";

/** `HOST:PORT`, `[IPv6]:PORT`, or a port alone, which is on loopback. */
export const hostPortField = z
  .union([z.string(), z.int()], expected)
  .refine((given) => readHostPort(`${given}`), expected);

export function hostPort(given: string | number): { host: string; port: number } {
  const address = readHostPort(`${given}`);
  if (!address) throw new ProtoError("invalid_config", `"${given}": ${expected}.`);
  return address;
}

export const isPipe = (path: string) => /^\\\\[.?]\\pipe\\/i.test(path);

export function socketPath(path: string, directory = "."): string {
  if (isPipe(path) === (process.platform === "win32"))
    return isPipe(path) ? path : resolve(directory, path);
  const message = isPipe(path)
    ? `${path} is a named pipe, which only Windows has.`
    : `On Windows, a path names a pipe, as in \\\\.\\pipe\\proto, unlike ${path}.`;
  throw new ProtoError("invalid_config", message);
}

export function addressOf(
  { path, address }: { path?: string; address?: string | number },
  directory?: string,
): Address {
  if (path !== undefined) return { path: socketPath(path, directory) };
  if (address !== undefined) return hostPort(address);
  throw new ProtoError("invalid_config", "Give the address to connect to.");
}

export function describeAddress(address: Address): string {
  if ("path" in address) return `the ${isPipe(address.path) ? "pipe" : "socket"} ${address.path}`;
  const { host, port } = address;
  return `tcp://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export const tcpOptions = { noDelay: true, keepAlive: true, keepAliveInitialDelay: 30_000 };

export async function dial(address: Address, timeoutMs: number): Promise<Socket> {
  const socket = connect("path" in address ? address : { ...address, ...tcpOptions });
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    await once(socket, "connect", { signal });
    return socket;
  } catch (cause) {
    socket.destroy();
    const why = signal.aborted ? "it timed out" : (cause as NodeJS.ErrnoException).code;
    const message = `Cannot connect to ${describeAddress(address)}: ${why}.`;
    throw new ProtoError("unavailable", message, { cause });
  }
}
