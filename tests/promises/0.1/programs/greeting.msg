version 2.0
{
  Hello High 1 NotTrusted Unencoded
  { Where Single { Metres F64 } { Floor U8 } }
}
