"""One of our models as AutoGen's model client."""

from collections.abc import AsyncGenerator, Sequence
from typing import Any, Literal

from autogen_core import Component
from autogen_core.models import (
    ChatCompletionClient,
    CreateResult,
    LLMMessage,
    ModelInfo,
    RequestUsage,
)
from autogen_core.tools import Tool, ToolSchema
from pydantic import BaseModel
from typing_extensions import Self

from . import host


class ModelConfig(BaseModel):
    client: int


class Model(ChatCompletionClient, Component[ModelConfig]):
    """The Node process streams each reply to the caller itself, so only whole ones come here."""

    component_type = "model"
    component_config_schema = ModelConfig

    def __init__(self, client: int) -> None:
        self._client = client
        self._usage = RequestUsage(prompt_tokens=0, completion_tokens=0)

    @classmethod
    def _from_config(cls, config: ModelConfig) -> Self:
        return cls(config.client)

    async def create(
        self,
        messages: Sequence[LLMMessage],
        *,
        tools: Sequence[Tool | ToolSchema] = (),
        tool_choice: Tool | Literal["auto", "required", "none"] = "auto",
        **_: Any,
    ) -> CreateResult:
        request = {
            "client": self._client,
            "messages": [message.model_dump(mode="json") for message in messages],
            "tools": [tool.schema if isinstance(tool, Tool) else tool for tool in tools],
            "mayUseTools": tool_choice != "none",
        }
        result = CreateResult.model_validate(await host.request("generate", request))
        self._usage.prompt_tokens += result.usage.prompt_tokens
        self._usage.completion_tokens += result.usage.completion_tokens
        return result

    async def create_stream(
        self, messages: Sequence[LLMMessage], **options: Any
    ) -> AsyncGenerator[str | CreateResult, None]:
        yield await self.create(messages, **options)

    async def close(self) -> None:
        pass

    def actual_usage(self) -> RequestUsage:
        return self._usage

    def total_usage(self) -> RequestUsage:
        return self._usage

    def count_tokens(self, messages: Sequence[LLMMessage], **_: Any) -> int:
        raise NotImplementedError("Only a token-limited context counts, and none is allowed.")

    def remaining_tokens(self, messages: Sequence[LLMMessage], **_: Any) -> int:
        return self.count_tokens(messages)

    @property
    def model_info(self) -> ModelInfo:
        # What a model cannot take, its own adapter degrades or refuses.
        return ModelInfo(
            vision=True,
            function_calling=True,
            json_output=False,
            structured_output=False,
            family="unknown",
            multiple_system_messages=True,
        )

    @property
    def capabilities(self) -> ModelInfo:
        return self.model_info
