// A loopback relay in front of a host, for tests of a link that fails.
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** It lasts as long as the running test. */
export async function relayForTest(target: () => string) {
  const relay = await openRelay(target);
  onTestFinished(() => relay.close());
  return relay;
}

/** `target` is read at each connection, so the host may move. */
export async function openRelay(target: () => string) {
  const links = new Set<{ near: Socket; far: Socket }>();
  let isOpen = true;

  const server = createServer({ noDelay: true }, (near) => {
    if (!isOpen) return void near.destroy();
    const link = { near, far: connect(Number(new URL(target()).port), "127.0.0.1").setNoDelay() };
    links.add(link);
    near.pipe(link.far).pipe(near);
    for (const socket of [near, link.far]) {
      socket.on("error", () => {}); // a reset is the point
      socket.on("close", () => {
        links.delete(link);
        near.destroy();
        link.far.destroy();
      });
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const relay = {
    url: `ws://127.0.0.1:${server.address().port}`,
    /** Ends its connections, and refuses new ones until `mend`. */
    cut() {
      isOpen = false;
      for (const { near } of links) near.destroy();
    },
    mend() {
      isOpen = true;
    },
    /** Silently loses all that the host sends on the present connections. */
    loseReplies() {
      for (const { near, far } of links) far.unpipe(near).resume();
    },
    close() {
      relay.cut();
      server.close();
    },
  };
  return relay;
}
