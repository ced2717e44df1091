return require("./chicken")
