import { render } from "preact";
import { App } from "./app.js";
import { keepFocus } from "./focus.js";
import { key } from "./key.js";
import { WithStaleNotice } from "./parts/staleness.js";
import { segments } from "./place.js";

const root = document.getElementById("app") as HTMLElement;
let signIns = 0;

function show(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) {
    key.set(token);
    signIns++;
    history.replaceState(null, "", location.pathname);
  }
  // With a new `key`, nothing that one caller was shown is left for the next.
  render(
    <WithStaleNotice>
      <App key={signIns} place={segments()} onKeyChange={restart} />
    </WithStaleNotice>,
    root,
  );
}

function restart(): void {
  signIns++;
  show();
}

addEventListener("hashchange", show);
keepFocus(root);
show();
