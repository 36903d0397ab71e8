import { render } from "preact";
import { App } from "./app.js";
import { failures } from "./failures.js";
import { keepFocus } from "./focus.js";
import { WithNotices } from "./parts/notices.js";
import { segments } from "./place.js";
import { askTabsForKey, session, signInByLink } from "./session.js";

const root = document.getElementById("app") as HTMLElement;

function show(): void {
  render(
    <WithNotices>
      <App key={session.number} place={segments()} />
    </WithNotices>,
    root,
  );
}

async function arrive(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) {
    history.replaceState(null, "", location.pathname);
    await signInByLink(token);
  }
  show();
}

addEventListener("hashchange", arrive);
session.changes.addEventListener("change", show);
failures.changes.addEventListener("change", show);
keepFocus(root);
void arrive().then(askTabsForKey);
