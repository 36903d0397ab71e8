#!/usr/bin/env node
// Stands where a backend's command does, and joins its stdio to the socket that SOCKET names. Its
// arguments go first, as a line.
import { connect } from "node:net";

const socket = connect(process.env.SOCKET);
socket.write(`${JSON.stringify(process.argv.slice(2))}\n`);
process.stdin.pipe(socket).pipe(process.stdout);
socket.on("close", () => process.stdin.destroy());
