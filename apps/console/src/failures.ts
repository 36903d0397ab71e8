/** What went wrong after its page had gone. Each is shown over every page, until it is dismissed. */
export const failures = { all: [] as string[], changes: new EventTarget() };

const maxShown = 3;

export function addFailure(text: string): void {
  setFailures([...failures.all.filter((one) => one !== text), text].slice(-maxShown));
}

export function setFailures(all: string[]): void {
  failures.all = all;
  failures.changes.dispatchEvent(new Event("change"));
}
