import { chain, fields, list, object } from "./mapping.js";

/** The fields of requests whose name in the proto is not their name in JSON. */
const jsonNames = new Map(
  [
    "accepted_output_modes",
    "context_id",
    "history_length",
    "include_artifacts",
    "media_type",
    "message_id",
    "page_size",
    "page_token",
    "reference_task_ids",
    "return_immediately",
    "status_timestamp_after",
    "task_id",
    "task_push_notification_config",
  ].map((name) => [name, name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())]),
);

export const jsonName = (name: string) => jsonNames.get(name) ?? name;

const ownFields = object({
  read: (value) =>
    Object.keys(value).some((key) => jsonNames.has(key))
      ? Object.fromEntries(Object.entries(value).map(([key, field]) => [jsonName(key), field]))
      : value,
});

/** ProtoJSON has a reader take the proto's own names too, and some clients send them. */
export const protoNames = chain(
  fields({
    message: chain(fields({ parts: list(ownFields) }), ownFields),
    configuration: ownFields,
  }),
  ownFields,
);
