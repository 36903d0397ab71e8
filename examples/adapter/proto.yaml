plugins: [./index.js]
agents:
  greeter: { module: ./greeter.js }
  remote: { protocol: plain, url: "http://127.0.0.1:7700/plain/greeter" }
