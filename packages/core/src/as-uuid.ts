/** A hash in hexadecimal, in the form of a UUID, which some agents require of an id. */
export function asUuid(hex: string): string {
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}
