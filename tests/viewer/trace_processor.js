// Runs Perfetto's trace processor, which comes as a web worker, on the requests in standard input.
// usage: node trace_processor.js FOLDER < REQUESTS > REPLIES
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';

const folder = process.argv[2];

/** Gives the worker its WebAssembly from the folder; nothing goes to a network. */
class LocalRequest {
  open() {}

  send() {
    this.status = 200;
    this.response = new Uint8Array(fs.readFileSync(path.join(folder, 'trace_processor.wasm'))).buffer;
    setImmediate(() => this.onload?.());
  }
}

const port = {
  /** @param {Uint8Array} reply */
  postMessage: (reply) => process.stdout.write(reply),
};

delete globalThis.fetch;
Object.assign(globalThis, {
  self: {location: {href: 'file:///'}},
  importScripts: () => {},
  XMLHttpRequest: LocalRequest,
});
vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8'));
globalThis.self.onmessage({data: port});

// The worker gives no sign of being ready, but it is once nothing is left to wait for.
process.once('beforeExit', () => port.onmessage({data: new Uint8Array(fs.readFileSync(0))}));
