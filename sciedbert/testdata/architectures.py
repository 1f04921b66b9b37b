"""Write a tiny checkpoint of each architecture but BERT, with random weights.

It needs torch, transformers and sentencepiece.

architectures.py OUT
"""

import io
import json
import sys
import tempfile
from pathlib import Path

import sentencepiece
import torch
import transformers
from checkpoint import WORDS
from sentencepiece import sentencepiece_model_pb2
from tokenizers import AddedToken, Regex, Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

TEXTS = [case["text"] for case in json.loads((Path(__file__).parent / "cases.json").read_text())] + [WORDS] * 3
ANGLED = {"cls": "<s>", "pad": "<pad>", "sep": "</s>", "unk": "<unk>", "mask": "<mask>"}
SQUARE = {"pad": "[PAD]", "cls": "[CLS]", "sep": "[SEP]", "unk": "[UNK]", "mask": "[MASK]"}
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
# Each rule of the character map has the code points to find, and those to put in their place.
RULES = "2082\t32\nFB01\t66 69\n65 301\tE9\n9\t20\nA\t20\nD\t20\nA0\t20\n7\t\n"


def character_map() -> bytes:
    """Have SentencePiece compile the rules."""
    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as rules:
        rules.write(RULES)
        rules.flush()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(TEXTS), model_writer=model, model_type="char", normalization_rule_tsv=rules.name
        )
    return sentencepiece_model_pb2.ModelProto.FromString(model.getvalue()).normalizer_spec.precompiled_charsmap


def byte_pairs() -> Tokenizer:
    """Return a tokenizer laid out as RoBERTa's."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=360, special_tokens=[*ANGLED.values()], initial_alphabet=alphabet)
    tokenizer.train_from_iterator(TEXTS, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    return tokenizer


def unigram(special: dict[str, str]) -> Tokenizer:
    """Return a tokenizer laid out as XLM-R's, or with square brackets as DeBERTa-v3's."""
    tokenizer = Tokenizer(models.Unigram())
    precompiled = normalizers.Precompiled(character_map())
    if special is ANGLED:
        tokenizer.normalizer = precompiled
        words = [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(words)
        single, pair = "<s> $A </s>", "<s> $A </s> </s> $B </s>"
    else:
        spaces = normalizers.Replace(Regex(" {2,}"), " ")
        tokenizer.normalizer = normalizers.Sequence([normalizers.Strip(), precompiled, spaces])
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
        single, pair = "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1"
    trainer = trainers.UnigramTrainer(vocab_size=120, special_tokens=[*special.values()], unk_token=special["unk"])
    tokenizer.train_from_iterator([*TEXTS, "2 é"], trainer)
    frame = [(special[name], tokenizer.token_to_id(special[name])) for name in ("cls", "sep")]
    tokenizer.post_processor = processors.TemplateProcessing(single=single, pair=pair, special_tokens=frame)
    return tokenizer


def wrapped(tokenizer: Tokenizer, special: dict[str, str]) -> transformers.PreTrainedTokenizerFast:
    """Return a tokenizer that transformers can save."""
    names = {f"{name}_token": token for name, token in special.items()}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **names)


def main(out: Path) -> None:
    """Write each checkpoint to a folder named for its model_type."""
    relative = {"relative_attention": True, "position_buckets": 8, "pos_att_type": ["p2c", "c2p"]}
    relative |= {"share_att_key": True, "norm_rel_ebd": "layer_norm", "position_biased_input": False}
    word_pieces = transformers.AutoTokenizer.from_pretrained(Path(__file__).parent / "tiny")
    for model_type, tokenizer, settings in [
        ("roberta", wrapped(byte_pairs(), ANGLED), SIZES | {"type_vocab_size": 1}),
        ("xlm-roberta", wrapped(unigram(ANGLED), ANGLED), SIZES | {"type_vocab_size": 1}),
        ("deberta-v2", wrapped(unigram(SQUARE), SQUARE), SIZES | relative),
        ("distilbert", word_pieces, {"dim": 16, "n_layers": 2, "n_heads": 2, "hidden_dim": 16}),
    ]:
        whole_word = AddedToken("tRNA", single_word=True, lstrip=True, rstrip=True, normalized=False)
        tokenizer.add_tokens(["photosynthesis", "mRNA", whole_word])
        config = transformers.AutoConfig.for_model(
            model_type, vocab_size=len(tokenizer), max_position_embeddings=130, **settings
        )
        torch.manual_seed(0)
        model = transformers.AutoModelForMaskedLM.from_config(config)
        with torch.no_grad():
            for parameter in model.parameters():
                parameter.add_(torch.randn_like(parameter), alpha=0.2)
        model.save_pretrained(out / model_type, max_shard_size="20KB" if model_type == "roberta" else "1GB")
        tokenizer.save_pretrained(out / model_type)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
