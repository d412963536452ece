/** Type information, and which handler catches what. */
@API(status = API.Status.INTERNAL)
package dev.stowaway.abi.rtti;

import org.apiguardian.api.API;
