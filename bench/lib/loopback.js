// Keeps a server on loopback, since not every peer has an option for the address that it listens on.
import { Server } from "node:net";

const { listen } = Server.prototype;
Server.prototype.listen = function (target, ...rest) {
  const port = Number(target?.port ?? target);
  return listen.call(
    this,
    port,
    "127.0.0.1",
    rest.find((argument) => typeof argument === "function"),
  );
};
