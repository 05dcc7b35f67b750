FILLERS = ["actually", "basically", "just", "quite", "really", "simply", "very"]

def main(input):
    return " ".join([word for word in input.split() if word.lower().strip(",") not in FILLERS])
