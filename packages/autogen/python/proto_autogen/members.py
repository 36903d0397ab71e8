"""The members of a team whose work, input or approval comes from the Node process."""

from collections.abc import AsyncGenerator, Sequence

from autogen_agentchat.agents import (
    ApprovalRequest,
    ApprovalResponse,
    BaseChatAgent,
    CodeExecutorAgent,
    UserProxyAgent,
)
from autogen_agentchat.agents._code_executor_agent import CodeExecutorAgentConfig
from autogen_agentchat.agents._user_proxy_agent import UserProxyAgentConfig
from autogen_agentchat.base import Response
from autogen_agentchat.messages import (
    BaseAgentEvent,
    BaseChatMessage,
    HandoffMessage,
    StopMessage,
    TextMessage,
)
from autogen_core import CancellationToken, Component
from autogen_core.code_executor import CodeBlock, CodeResult
from autogen_core.models import AssistantMessage
from pydantic import BaseModel
from typing_extensions import Self

from . import host

Events = AsyncGenerator[BaseAgentEvent | BaseChatMessage | Response, None]


def reply_to(messages: Sequence[BaseChatMessage], name: str, text: str) -> Response:
    """In a swarm, a speaker goes on until it hands off. These members hand back at once."""
    for message in reversed(messages):
        if isinstance(message, HandoffMessage) and message.target == name:
            handoff = HandoffMessage(source=name, target=message.source, content=text)
            return Response(chat_message=handoff)
    return Response(chat_message=TextMessage(source=name, content=text))


def with_preambles(messages: Sequence[BaseChatMessage]) -> list[BaseChatMessage]:
    """A handoff's text is a formula. What its model wrote with it is in the context."""
    said: list[BaseChatMessage] = []
    for message in messages:
        context = message.context if isinstance(message, HandoffMessage) else []
        texts = [
            entry.content if isinstance(entry.content, str) else entry.thought
            for entry in context
            if isinstance(entry, AssistantMessage)
        ]
        said += [TextMessage(source=message.source, content=t) for t in texts if t] or [message]
    return said


class MemberConfig(BaseModel):
    name: str
    description: str
    agent: str


class Member(BaseChatAgent, Component[MemberConfig]):
    """One of our agents."""

    component_config_schema = MemberConfig

    def __init__(self, config: MemberConfig) -> None:
        super().__init__(config.name, config.description)
        self._agent = config.agent

    @classmethod
    def _from_config(cls, config: MemberConfig) -> Self:
        return cls(config)

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return (TextMessage,)

    async def on_messages(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> Response:
        heard = [message.dump() for message in with_preambles(messages)]
        turn = {"speaker": self.name, "agent": self._agent, "messages": heard}
        return reply_to(messages, self.name, (await host.request("runAgent", turn))["text"])

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        pass


class Human(UserProxyAgent):
    """A user proxy that asks the caller. AutoGen's own, once loaded, would read stdin."""

    _heard: Sequence[BaseChatMessage] = ()
    _answer: str | None = None

    @classmethod
    def _from_config(cls, config: UserProxyAgentConfig) -> Self:
        async def ask(_prompt: str, _token: CancellationToken | None) -> str:
            heard = [message.dump() for message in with_preambles(human._heard)]
            reply = await host.request("askHuman", {"speaker": human.name, "messages": heard})
            human._answer = reply.get("text")
            return human._answer or ""

        human = cls(config.name, description=config.description, input_func=ask)
        return human

    async def on_messages_stream(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> Events:
        self._heard = messages
        async for event in super().on_messages_stream(messages, cancellation_token):
            if not isinstance(event, Response):
                yield event
            elif self._answer is None:
                yield Response(chat_message=StopMessage(source=self.name, content="No answer."))
            else:
                yield reply_to(messages, self.name, self._answer)


class Executor(CodeExecutorAgent):
    """A code executor that asks first. AutoGen's own, once loaded, would run code unapproved."""

    @classmethod
    def _from_config(cls, config: CodeExecutorAgentConfig) -> Self:
        async def approve(request: ApprovalRequest) -> ApprovalResponse:
            reply = await host.request("approve", {"speaker": config.name, "code": request.code})
            return ApprovalResponse(approved=reply["approved"], reason="The user decided so.")

        # The config has no field for the callback, and the version of AutoGen is fixed.
        executor = super()._from_config(config)
        executor._approval_func, executor._approval_func_is_async = approve, True
        return executor

    async def on_messages_stream(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> Events:
        async for event in super().on_messages_stream(with_preambles(messages), cancellation_token):
            if isinstance(event, Response):
                yield reply_to(messages, self.name, event.chat_message.to_text())
            else:
                yield event

    async def execute_code_block(
        self, code_blocks: list[CodeBlock], cancellation_token: CancellationToken
    ) -> CodeResult:
        result = await super().execute_code_block(code_blocks, cancellation_token)
        host.notify("executed", {"exitCode": result.exit_code, "output": result.output})
        return result
