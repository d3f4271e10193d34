"""The built-in models, each pinned to one file on the Hugging Face hub."""

from dataclasses import dataclass

CONTEXT_WINDOW = 4096


@dataclass(frozen=True)
class Model:
    name: str
    repository: str
    revision: str
    file: str
    sha256: str
    download_bytes: int
    installed_bytes: int


@dataclass(frozen=True)
class ChatModel(Model):
    quantisation: str
    layers: int
    heads: int
    key_value_heads: int
    feed_forward: int
    rope_theta: float


DEFAULT = ChatModel(
    name="smollm2-1.7b",
    repository="HuggingFaceTB/SmolLM2-1.7B-Instruct",
    revision="31b70e2e869a7173562077fd711b654946d38674",
    file="model.safetensors",
    sha256="f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8",
    download_bytes=3_422_777_952,
    installed_bytes=1_020_000_000,
    quantisation="Q4_0",
    layers=24,
    heads=32,
    key_value_heads=32,
    feed_forward=8192,
    rope_theta=130_000,
)
SMALL = ChatModel(
    name="smollm2-360m",
    repository="HuggingFaceTB/SmolLM2-360M-Instruct",
    revision="a10cc1512eabd3dde888204e902eca88bddb4951",
    file="model.safetensors",
    sha256="e6bffe7435d7ddc10fd3b9a9efd429dafbacb1cb17015fb5562664e7532bf86e",
    download_bytes=723_674_912,
    installed_bytes=390_000_000,
    quantisation="Q8_0",
    layers=32,
    heads=15,
    key_value_heads=5,
    feed_forward=2560,
    rope_theta=100_000,
)
TINY = ChatModel(
    name="smollm2-135m",
    repository="HuggingFaceTB/SmolLM2-135M-Instruct",
    revision="12fd25f77366fa6b3b4b768ec3050bf629380bac",
    file="model.safetensors",
    sha256="5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c",
    download_bytes=269_060_552,
    installed_bytes=145_000_000,
    quantisation="Q8_0",
    layers=30,
    heads=9,
    key_value_heads=3,
    feed_forward=1536,
    rope_theta=100_000,
)
CHAT_MODELS = {model.name: model for model in (DEFAULT, SMALL, TINY)}

EMBEDDING = Model(
    name="all-minilm-l6-v2",
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    file="onnx/model.onnx",
    sha256="759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
    download_bytes=90_387_606,
    installed_bytes=90_387_606,
)
