"""Questions to the person at the robot. An answer that cannot be used is explained and asked for again."""

from collections.abc import Callable
from typing import TypeVar

from selfmodel_ros.body.yaml_file import choice
from selfmodel_ros.errors import BadInput, SelfModelError

Result = TypeVar("Result")


class Dialogue:
    def say(self, text: str) -> None:
        print(text, flush=True)

    def hear(self, prompt: str) -> str:
        return input(prompt)

    def ask(self, question: str, parse: Callable[[str], Result], default: str = "") -> Result:
        """`parse` may also measure something; its SelfModelError repeats the question."""
        while True:
            try:
                answer = self.hear(f"{question}{f' [{default}]' * bool(default)}: ").strip()
            except EOFError:
                raise BadInput(f"no answer to '{question}'; run this in a terminal") from None
            try:
                return parse(answer or default)
            except SelfModelError as error:
                self.say(f"  {error}")

    def agree(self, question: str, default: bool = True) -> bool:
        def is_yes(text: str) -> bool:
            return choice(text, "the answer", ("y", "yes", "n", "no")).startswith("y")

        return self.ask(f"{question} (y/n)", is_yes, "y" if default else "n")

    def measure(self, instruction: str, take: Callable[[], Result]) -> Result:
        return self.ask(f"{instruction}, then press Enter", lambda _: take())

    def wait(self, text: str) -> None:
        self.ask(f"{text}. Press Enter to go on", str)
